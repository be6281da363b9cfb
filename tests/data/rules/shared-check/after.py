def f(a):
    check_a(a)
    return a


def check_a(a):
    if a < -1:
        raise ValueError("too small")


def g(a, b):
    check_a(a)
    return a + b


def h(a):
    print(a)
    check_a(a)


class Account:
    balance = None

    def read(self):
        self._check_balance()
        return self.balance

    def _check_balance(self):
        if self.balance is None:
            raise ValueError("closed")

    def add(self, amount):
        self._check_balance()
        self.balance += amount

    def close(self):
        self._check_balance()
        self.balance = None
