"""What a person touches: the `kachuful` command. It has no public Python interface."""
