raise ImportError("the default pipeline must run without PyTorch")
