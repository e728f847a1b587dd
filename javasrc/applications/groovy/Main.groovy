package workload

import groovy.json.JsonOutput
import groovy.text.SimpleTemplateEngine
import groovy.yaml.YamlSlurper

/** Fills a template from YAML, all by dynamic calls. */
class Main {
    static void main(String[] args) {
        def values = new YamlSlurper().parseText('words: [workload, done]')
        println JsonOutput.toJson(values)
        println new SimpleTemplateEngine().createTemplate('${words.join(" ")}').make(values)
    }
}
