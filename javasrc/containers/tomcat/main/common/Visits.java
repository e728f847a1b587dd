package common;

import java.util.concurrent.atomic.AtomicInteger;

/** In the common loader, so all web applications count together. */
public final class Visits {
    public static final AtomicInteger COUNT = new AtomicInteger();

    private Visits() {}
}
