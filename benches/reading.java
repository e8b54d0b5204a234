/** Prints the least seconds that XCSP3's own parser takes on each file, in a warm JVM. */
class Reading {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            double best = Double.MAX_VALUE, spent = 0;
            for (int run = 0; run < 20 && (run < 2 || spent < 1); run++) {
                long start = System.nanoTime();
                new org.xcsp.parser.XParser(org.xcsp.common.Utilities.loadDocument(file));
                double seconds = (System.nanoTime() - start) / 1e9;
                best = Math.min(best, seconds);
                spent += seconds;
            }
            System.out.println(best);
        }
    }
}
