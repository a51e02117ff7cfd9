class B {
  int ACs() { /* why */ return F($"a {1}", @"b"); }
}
