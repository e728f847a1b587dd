package workload;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import java.util.concurrent.TimeUnit;

/** Serves JSON through a router, and fetches it. */
public class Main {
    public static void main(String[] args) throws Exception {
        Vertx vertx = Vertx.vertx();
        Router router = Router.router(vertx);
        router.get("/:name").handler(call -> call.json(new JsonObject().put("text", call.pathParam("name") + " done")));
        var body = vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1")
                .compose(server -> vertx.createHttpClient()
                        .request(HttpMethod.GET, server.actualPort(), "127.0.0.1", "/workload"))
                .compose(request -> request.send().compose(response -> response.body()));
        System.out.println(body.toCompletionStage().toCompletableFuture().get(40, TimeUnit.SECONDS).toJsonObject());
        System.exit(0);
    }
}
