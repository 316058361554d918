"""`paizhuo load`: real sockets that play real games at random, as cheaply as a driver can."""
