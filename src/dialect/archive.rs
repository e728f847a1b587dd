//! How releases differ in the zip files and manifests that they accept.

differences! {
    /// Zip files are read by Java code, which checks extra fields, heeds a zip64 end record that the plain one does
    /// not refer to, and reads no more of a small manifest than its declared size.
    reads_zip_files_in_java: [11, 17, 21, 25];
    /// A jar is refused whole if the comment of any entry is not UTF-8. Otherwise only that entry is unreadable.
    refuses_malformed_entry_comments: [21, 25];
    /// A jar is refused whole if a zip64 field has other values than its header refers to, if a header is longer than
    /// 65,535 bytes, or if the end record counts more entries than there is room for.
    checks_zip_sizes: [25];
    /// Of several entries that are called `META-INF/MANIFEST.MF` in some letter case, the last is the manifest.
    /// Otherwise it is the one in upper case, or else the first.
    takes_last_manifest: [17, 21, 25];
    /// Of several entries called `A.class/`, the first stands in for a missing `A.class`. Otherwise the last does.
    takes_first_folder_for_a_file: [21, 25];
    /// An entry is inflated in portions as long as its content, so damage just after that may go unseen.
    inflates_in_portions_of_the_content: [8, 11, 17, 21];
    /// By default, a loader passes over the URLs in a `Class-Path` that are not files.
    checks_class_path_urls: [17, 21, 25];
    /// A carriage return alone ends a line of a manifest.
    ends_manifest_lines_at_carriage_returns: [11, 17, 21, 25];
    /// A loader throws IllegalArgumentException as it comes to a `Class-Path` entry with a `%` that starts no escape.
    /// Otherwise it passes over the entry.
    throws_for_bad_url_escapes: [8, 11, 17, 21];
}
