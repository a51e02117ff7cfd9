def a_rb
  # why
  f("a #{1}", :b)
end
