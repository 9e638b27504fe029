"""What today's TensorFlow does differently from 1.15 and 2.15."""

WITH_TENSORFLOW = {
    "boolean_features": (1, 2),
    "built_with_cuda": (1, 2),
    "control_marks": (1, 2),
    "cudnn_layers": (1, 2),
    "data_options": (1,),
    "deconvolution_shape": (1,),
    "exports_for_1_15": (1,),
    "foreign_lambdas": (1, 2),
    "generator_casts": (1,),
    "old_arguments": (1,),
    "old_graph_files": (1, 2),
    "old_signatures": (1,),
    "parallel_calls": (1,),
    "regularization_losses": (1,),
    "renamed_members": (1,),
    "resource_variables": (1,),
    "restore_rnn_names": (1, 2),
    "tensor_class": (1,),
    "test_decorators": (1,),
    "unconverted_contrib": (1, 2),
    "whole_dimensions": (1,),
    "generator_speed": (1, 2),
    "session_speed": (1, 2),
    "op_creation_speed": (1, 2),
    "collector_speed": (1, 2),  # last, when all is imported
}
