"""`paizhuo chaos`: injects faults into a real cluster while players record what they see."""
