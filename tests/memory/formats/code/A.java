class A {
  @Override int aJava() { /* why */ return f("a", 'b'); }
}
