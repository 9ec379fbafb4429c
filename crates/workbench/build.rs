fn main() {
    // The built-in queries are compiled in.
    println!("cargo::rerun-if-changed=../../queries");
}
