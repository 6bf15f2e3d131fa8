from retone.cli import main

main()
