package a

func aGo() int { // why
	return f("a", `b`)
}
