fn main() -> std::process::ExitCode {
    staintrace::run()
}
