# The transformer and branches of the bundled `large`: docs/large.md. Other settings are paper.yaml's.
model_name_or_path: sentence-transformers/LaBSE@836121a0533e5664b21c7aacc5d22951f2b8b25b
preprocessing: native
max_seq_length: 128
# Fewer filters than the paper's 100, so that the branches and the updates come to less than 15 MB.
num_filters: 48
dropout: 0.2

trainable_encoder_layers: 12
low_rank: 32
encoder_learning_rate: 7.0e-4
learning_rate: 1.0e-3
per_device_train_batch_size: 320
per_device_eval_batch_size: 512
lr_scheduler_type: linear
warmup_steps: 0.06
weight_decay: 0.01
max_grad_norm: 1.0
label_smoothing_factor: 0.03
num_train_epochs: 3
# The rate falls to nothing, so the last step is the best.
load_best_model_at_end: false
# It is calibrated once the n-gram model has joined it.
calibrate: false
