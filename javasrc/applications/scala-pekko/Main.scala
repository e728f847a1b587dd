package workload

import org.apache.pekko.actor.ActorSystem
import org.apache.pekko.stream.scaladsl.Source
import scala.concurrent.Await
import scala.concurrent.duration._

/** Folds a stream in an actor system, whose parts are named in configuration files. */
object Main {
  def main(args: Array[String]): Unit = {
    implicit val system: ActorSystem = ActorSystem("words")
    println(Await.result(Source(List("workload", "done")).runReduce(_ + " " + _), 40.seconds))
    sys.exit(0)
  }
}
