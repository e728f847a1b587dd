// Opens the HTML report in Chromium, renders the Markdown, and validates the SARIF against its schema and GitHub's rules.
// Needs `classproof`, `chromium` and a JDK on PATH.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import multitool from "@microsoft/sarif-multitool";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import MarkdownIt from "markdown-it";
import { chromium } from "playwright-core";

// Legal in the name of a file and of a class, and markup in some format.
const ODD = "<b id=x>`*a*`&amp|{0}@me #1'\"";
const ODD_JAR = `${ODD}[a](b) www.example.com-1.0.jar`;
const SOURCE = "shop/src/main/java/demo/Main.java";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "classproof-"));
after(() => fs.rmSync(root, { recursive: true }));

function write(file, text) {
  fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
  fs.writeFileSync(path.join(root, file), text);
}

const run = (tool, ...words) => execFileSync(tool, words, { cwd: root });

/** A repository whose module `shop` was compiled against another `Api` than it is deployed with. */
function build() {
  write(".git/HEAD", "");
  write("shop/pom.xml", "<project/>\n");
  write(SOURCE, "package demo;\npublic class Main {\n  public static void main(String[] a) {\n    lib.Api.open();\n  }\n}\n");
  write("Api.java", "package lib; public class Api { public static void open() {} }");
  run("javac", "-d", "all", SOURCE, "Api.java");
  run("jar", "cf", "shop/app.jar", "-C", "all", "demo");
  for (const [name, text] of Object.entries({
    Api: "class public lib/Api",
    Odd: `class public lib/Odd extends ${JSON.stringify(`absent/${ODD}/Base`)}`,
  })) {
    write("class.txt", `version 52, ${text}`);
    fs.mkdirSync(path.join(root, "old/lib"), { recursive: true });
    run("classproof", "show", "class.txt", "--assemble", `old/lib/${name}.class`);
  }
  run("jar", "cf", `shop/${ODD_JAR}`, "-C", "old", "lib");
}
build();

const COMMANDS = {
  check: ["check", "--entry", "demo.Main", "--entry", "lib.Odd", "-cp", `app.jar:${ODD_JAR}`],
  verify: ["verify", "app.jar", ODD_JAR],
};

function report(command, format) {
  const ran = spawnSync("classproof", [...COMMANDS[command], "--format", format], { cwd: path.join(root, "shop") });
  assert.equal(ran.status, 1, String(ran.stderr));
  return String(ran.stdout);
}

/** Gives `use` a page that shows `html`, and fails if that asks for anything or logs an error. */
async function show(html, use) {
  const browser = await chromium.launch({
    executablePath: String(run("which", "chromium")).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
  try {
    const [page, events] = [await browser.newPage(), []];
    page.on("request", (request) => request.isNavigationRequest() || events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    write("page.html", html);
    await page.goto(pathToFileURL(path.join(root, "page.html")).href);
    await use(page);
    assert.deepEqual(events, []);
  } finally {
    await browser.close();
  }
}

const SCHEMA = path.join(path.dirname(multitool), "sarif-2.1.0.json");

/** What Microsoft's validator has against a log by GitHub's rules. */
function objections(log) {
  write("log.sarif", JSON.stringify(log));
  const words = ["validate", "log.sarif", "--rule-kind", "GHAS", "--json-schema", SCHEMA, "--level", "Error;Warning"];
  const env = { ...process.env, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" };
  const output = String(execFileSync(multitool, words, { cwd: root, env }));
  assert.match(output, /1 files scanned/);
  return output.split("\n").filter((line) => /: (error|warning) /.test(line));
}

for (const command of Object.keys(COMMANDS)) {
  test(`${command}: a click on an arrow of the page opens its findings, and names stay text`, () =>
    show(report(command, "html"), async (page) => {
      assert.equal(await page.locator("#x, script, img").count(), 0);
      assert.equal(await page.locator("aside:visible").count(), 0);
      const [x, y] = await page.locator("a.arrow .line").first().evaluate((line) => {
        const middle = line.getPointAtLength(line.getTotalLength() / 2).matrixTransform(line.getScreenCTM());
        return [middle.x, middle.y];
      });
      await page.mouse.click(x, y);
      await page.locator("aside:visible summary").first().click();
      const panel = await page.locator("aside:visible").innerText();
      assert.match(panel, /java\.lang\.No\w+Error/);
      assert.ok(panel.includes(ODD_JAR), panel);
      await page.locator("aside:visible .close").click();
      assert.equal(await page.locator("aside:visible").count(), 0);
      await page.locator("a.jar").first().click();
      assert.equal(await page.locator("aside:visible").count(), 1);
    }));

  test(`${command}: names stay text in Markdown`, () =>
    show(new MarkdownIt({ html: true, linkify: true }).render(report(command, "markdown")), async (page) => {
      assert.equal(await page.locator("#x, a, em, table, img").count(), 0);
      assert.ok((await page.locator("body").innerText()).includes(ODD));
      const prose = await page.evaluate(() => {
        document.querySelectorAll("code").forEach((code) => code.remove());
        return document.body.innerText;
      });
      assert.doesNotMatch(prose, /[@#]/);
    }));

  test(`${command}: the SARIF fits the schema and GitHub's rules`, () => {
    const log = JSON.parse(report(command, "sarif"));
    const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
    assert.ok(ajv.validate(JSON.parse(fs.readFileSync(SCHEMA, "utf8").trimStart()), log), ajv.errorsText());
    assert.deepEqual(objections(log), []);
    delete log.runs[0].results[0].locations;
    assert.notDeepEqual(objections(log), []);
  });
}

test("SARIF puts a finding on its line from the repository's root, and a library's on the build file", () => {
  const places = JSON.parse(report("check", "sarif")).runs[0].results.map((result) => {
    const { artifactLocation, region } = result.locations[0].physicalLocation;
    return `${result.ruleId} ${artifactLocation.uri}:${region.startLine}`;
  });
  assert.deepEqual(places.toSorted(), ["class-not-found shop/pom.xml:1", `no-such-method ${SOURCE}:4`]);
});
