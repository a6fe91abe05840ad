from birdhmm.cli import main

main()
