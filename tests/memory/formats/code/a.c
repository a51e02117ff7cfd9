int a_c(int n) {
  /* why */ return n++ && puts("a  b");
}
