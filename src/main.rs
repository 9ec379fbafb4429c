fn main() -> std::process::ExitCode {
    driftbook_cli::main()
}
