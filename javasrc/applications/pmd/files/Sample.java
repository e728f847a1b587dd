/** Something to find fault with. */
public class Sample {
    void idle() {
        int count = 0;
    }
}
