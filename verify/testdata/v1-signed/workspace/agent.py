def answer(question):
    return "See the refund policy."
