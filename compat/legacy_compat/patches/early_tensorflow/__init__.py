"""What TensorFlow had before 1.15: the flags of before 1.5, and the names and calls of before 1.0."""

WITH_TENSORFLOW = {
    "argument_order": (1,),
    "flags": (1,),
    "hidden_ops": (1,),
    "renamed_in_1_0": (1,),
    "slots_under_reuse": (1,),
}
