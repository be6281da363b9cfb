def f(a):
    if a < -1:
        raise ValueError("too small")
    return a


def g(a, b):
    if a < -1:
        raise ValueError("too small")
    return a + b


def h(a):
    print(a)
    if a < -1:
        raise ValueError("too small")


class Account:
    balance = None

    def read(self):
        if self.balance is None:
            raise ValueError("closed")
        return self.balance

    def add(self, amount):
        if self.balance is None:
            raise ValueError("closed")
        self.balance += amount

    def close(self):
        if self.balance is None:
            raise ValueError("closed")
        self.balance = None
