# Written by the pipeline; commit it with dvc.lock. To share your own data, see data.share_own.
push_to: ""
