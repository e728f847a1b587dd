package workload

import com.squareup.moshi.Moshi
import com.squareup.moshi.kotlin.reflect.KotlinJsonAdapterFactory
import com.sun.net.httpserver.HttpServer
import java.net.InetSocketAddress
import kotlin.system.exitProcess
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.runBlocking
import okhttp3.OkHttpClient
import okhttp3.Request

data class Status(val text: String)

/** Fetches JSON from its own server in a coroutine. */
fun main(): Unit = runBlocking {
    val server = HttpServer.create(InetSocketAddress("127.0.0.1", 0), 0)
    server.createContext("/") { exchange ->
        exchange.sendResponseHeaders(200, 0)
        exchange.responseBody.use { it.write("""{"text": "workload done"}""".toByteArray()) }
    }
    server.start()
    val request = Request.Builder().url("http://127.0.0.1:${server.address.port}").build()
    val page = async(Dispatchers.IO) { OkHttpClient().newCall(request).execute().body!!.string() }
    val adapter = Moshi.Builder().add(KotlinJsonAdapterFactory()).build().adapter(Status::class.java)
    println(adapter.fromJson(page.await()))
    exitProcess(0)
}
