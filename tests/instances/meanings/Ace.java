/** Prints every solution of each file, in one JVM. */
public class Ace {
    public static void main(String[] files) {
        for (String file : files) {
            System.out.println("next instance");
            dashboard.Input.loadArguments(file, "-s=all", "-xe", "-npc", "-xc=false", "-ev");
            new main.Head() {{ solveInstance(0); }};
        }
    }
}
