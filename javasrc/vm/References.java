import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;

/** What the collector clears and when. Compare with `java -Xint`, since compiled code lets go sooner. */
public class References {
    static final CountDownLatch ENDED = new CountDownLatch(2);
    static Object revived;

    static class Finalized {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            revived = this;
            ENDED.countDown();
        }
    }

    static boolean survives(Reference<?> reference) {
        System.gc();
        return !reference.refersTo(null);
    }

    public static void main(String[] args) throws InterruptedException {
        Object local = new Object();
        var weak = new WeakReference<>(local);
        System.out.println(survives(weak));
        local = null;
        System.out.println(survives(weak));

        // The variable's slot holds nothing on the path that skips the loop.
        for (int round = 0; round < 1; round++) {
            Object inLoop = new Object();
            weak = new WeakReference<>(inLoop);
        }
        System.out.println(survives(weak));
        System.out.println(survives(new SoftReference<>(new Object())));
        System.out.println(survives(new WeakReference<>(new StringBuilder("unique ").append(args.length).toString().intern())));

        var queue = new ReferenceQueue<Object>();
        local = new Finalized();
        var phantom = new PhantomReference<>(local, queue);
        weak = new WeakReference<>(local);
        local = null;
        Cleaner.create().register(new Object(), new Runnable() {
            @Override
            public void run() {
                ENDED.countDown();
            }
        });
        System.gc();
        ENDED.await();
        System.out.println(survives(weak));
        System.out.println(survives(phantom));
        revived = null;
        while (queue.remove(10) != phantom) {
            System.gc();
        }
        System.out.println(phantom.refersTo(null));
    }
}
