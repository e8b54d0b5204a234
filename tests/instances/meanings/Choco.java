import org.chocosolver.parser.xcsp.XCSPParser;
import org.chocosolver.solver.Model;

/** Prints every solution of each file, in one JVM. */
public class Choco {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            System.out.println("next instance");
            XCSPParser parser = new XCSPParser();
            Model model = new Model();
            parser.model(model, file);
            while (model.getSolver().solve()) {
                System.out.println(parser.printSolution(false));
            }
        }
    }
}
