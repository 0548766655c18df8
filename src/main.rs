fn main() {
    mc::main()
}
