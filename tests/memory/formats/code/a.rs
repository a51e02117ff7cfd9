fn a_rs() -> u8 {
    // why
    f("a", r"b",)
}
