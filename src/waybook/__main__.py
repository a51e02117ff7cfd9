from waybook.surfaces.cli import main

main()
