package workload;

import clojure.java.api.Clojure;

/** Its libraries are used only by a namespace, which is compiled as it is loaded. */
public class Main {
    public static void main(String[] args) {
        Clojure.var("clojure.core", "require").invoke(Clojure.read("workload.short-report"));
        Clojure.var("workload.short-report", "print-title").invoke("--title", "a short title");
    }
}
