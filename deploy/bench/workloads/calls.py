"""A fixed amount of work, nearly all calls, in stacks of about 30 frames."""


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


fibonacci(39)
