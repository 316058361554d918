"""`paizhuo chaos`: faults on a real cluster, under players who write down what they see."""
