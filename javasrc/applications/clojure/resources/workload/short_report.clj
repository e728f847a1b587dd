(ns workload.short-report
  "Prints a title as JSON."
  (:require [clojure.data.json :as json]
            [clojure.tools [cli :refer [parse-opts]]])
  (:import (org.apache.commons.text WordUtils)))

(defn print-title [& args]
  (let [{:keys [options]} (parse-opts args [["-t" "--title TITLE"]])]
    (println (json/write-str [(WordUtils/capitalize (:title options)) "workload done"]))))
