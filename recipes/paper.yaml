# The paper's system: CNNT and MHGRU on a frozen XLM-R base. Every run from a bare encoder starts from these settings.
model_name_or_path: FacebookAI/xlm-roberta-base
preprocessing: paper
max_seq_length: 64
trainable_encoder_layers: 0
branches: [cnnt, mhgru]
filter_sizes: [3, 4, 5, 7, 9]
num_filters: 100
gru_hidden_size: 32
dropout: 0.3
per_device_train_batch_size: 128

# Plain Adam: no weight decay, schedule or clipping. The paper gives no rate; this is its authors' code's.
learning_rate: 1.0e-3
lr_scheduler_type: constant
max_grad_norm: 0
num_train_epochs: 8
early_stopping_patience: 2
