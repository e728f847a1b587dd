/** Something to find fault with. */
public class Sample {
    int twice(int Number) { return 2*Number; }
}
