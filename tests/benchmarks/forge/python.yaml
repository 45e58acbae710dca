# The format is that of assets/trial/javascript.yaml. `lines` asks for a longer file: see tasks.ts.
- name: stats
  code: |
    def mean(values):
        if not values:
            raise ValueError("no values")
        return sum(values) / len(values)


    def median(values):
        ordered = sorted(values)
        middle = len(ordered) // 2
        if len(ordered) % 2 == 0:
            return (ordered[middle - 1] + ordered[middle]) / 2
        return ordered[middle]


    def percent_change(old, new):
        """How much larger new is than old, in percent."""
        return (new - old) / old * 100


    def deviations(values):
        centre = mean(values)
        return [value - centre for value in values]


    def spread(values):
        return max(values) - min(values)
  test: |
    assert m.mean([1, 2]) == 1.5 and raises(ValueError, lambda: m.mean([]))
    assert m.median([3, 1, 2]) == 2 and m.median([4, 1, 2, 3]) == 2.5
    assert m.percent_change(50, 75) == 50 and m.deviations([1, 3]) == [-1, 1]
    assert m.spread([4, 9, 2]) == 7
  tasks:
    - kind: feature
      request: mean([]) dies with ZeroDivisionError. Raise a ValueError for an empty list instead.
      before: { "    if not values:\n        raise ValueError(\"no values\")\n": '' }
    - kind: fix
      request: The median is wrong for lists of even length. It should be the average of the two middle values.
      before:
        "    if len(ordered) % 2 == 0:\n        return (ordered[middle - 1] + ordered[middle]) / 2\n": ''
      lines: 170
    - kind: fix
      request: percent_change divides by the new value, but it has to divide by the old one.
      before: { '/ old': '/ new' }
      lines: 2000
    - kind: feature
      request: In app/stats.py, add a function spread(values) that returns the largest value minus the smallest.
      before: { "\n\ndef spread(values):\n    return max(values) - min(values)\n": '' }
- name: settings
  code: |
    def parse_line(line):
        key, value = line.split("=", 1)
        return key.strip(), value.strip()


    def parse_settings(text):
        """Reads lines of the form key = value."""
        settings = {}
        for line in text.splitlines():
            if not line.strip():
                continue
            if line.startswith("#"):
                continue
            key, value = parse_line(line)
            settings[key] = value
        return settings


    def to_bool(value):
        return value.lower() in ("true", "1", "yes")


    def with_defaults(settings, defaults):
        merged = dict(defaults)
        merged.update(settings)
        return merged
  test: |
    assert m.parse_line("url = a=b") == ("url", "a=b")
    assert m.parse_settings("# note\n\na = 1\n#b = 2") == {"a": "1"}
    assert [m.to_bool(v) for v in ("TRUE", "1", "yes", "no")] == [True, True, True, False]
    defaults = {"a": 1, "b": 1}
    assert m.with_defaults({"a": 2}, defaults) == {"a": 2, "b": 1} and defaults["a"] == 1
  tasks:
    - kind: fix
      request: parse_line crashes when the value itself contains "=", as in "url = a=b". Split only at the first one.
      before: { '"=", 1': '"="' }
    - kind: feature
      request: Let settings files have comments, so parse_settings skips lines that start with "#".
      before: { "        if line.startswith(\"#\"):\n            continue\n": '' }
      lines: 100
    - kind: feature
      request: to_bool should also accept "yes" as true.
      before: { ', "yes"': '' }
      lines: 800
    - kind: fix
      request: with_defaults modifies the defaults dict that the caller passes in. It must not.
      before: { 'dict(defaults)': 'defaults' }
- name: account
  code: |
    class Account:
        """Money is in cents."""

        def __init__(self, balance=0):
            self.balance = balance
            self.history = []

        def deposit(self, amount):
            self.balance += amount
            self.history.append(amount)

        def withdraw(self, amount):
            if amount > self.balance:
                raise ValueError("insufficient funds")
            self.balance -= amount
            self.history.append(-amount)

        def last_entry(self):
            return self.history[-1] if self.history else None


    def transfer(source, target, amount):
        source.withdraw(amount)
        target.deposit(amount)
  test: |
    a, b = m.Account(10), m.Account()
    assert a.last_entry() is None
    m.transfer(a, b, 10)
    assert (a.balance, b.balance, a.history, b.history) == (0, 10, [-10], [10])
    assert raises(ValueError, lambda: a.withdraw(1)) and a.last_entry() == -10
  tasks:
    - kind: fix
      request: Withdrawing the whole balance is refused as insufficient funds, but it should be allowed.
      before: { 'amount > self': 'amount >= self' }
    - kind: fix
      request: Account.deposit forgets to record the amount in the history.
      before: { "        self.history.append(amount)\n": '' }
      lines: 130
    - kind: feature
      request: Have last_entry return None when the history is empty.
      before: { ' if self.history else None': '' }
    - kind: rename
      request: Rename the take method of Account to withdraw, and update its callers.
      before: { withdraw: take }
- name: shapes
  code: |
    def circle_area(radius):
        return math.pi * radius**2


    def distance_between(a, b):
        return math.hypot(a[0] - b[0], a[1] - b[1])


    def path_length(points):
        """The length of the line through all the points, in order."""
        total = 0
        for index in range(len(points) - 1):
            total += distance_between(points[index], points[index + 1])
        return total


    def scale(points, factor=1):
        return [(x * factor, y * factor) for x, y in points]


    def is_square(width, height):
        return width == height
  test: |
    import math
    assert abs(m.circle_area(2) - 4 * math.pi) < 1e-9
    assert m.distance_between((0, 0), (3, 4)) == 5 and m.path_length([(0, 0), (3, 4), (3, 5)]) == 6
    assert m.scale([(1, 2)], 3) == [(3, 6)] and m.scale([(1, 2)]) == [(1, 2)]
  tasks:
    - kind: fix
      request: Use the exact value of pi for the area of a circle, not 3.14.
      before: { math.pi: '3.14' }
    - kind: fix
      request: path_length raises IndexError at the last point.
      before: { 'len(points) - 1': 'len(points)' }
      lines: 1200
    - kind: feature
      request: Make the factor argument of scale optional, with a default of 1.
      before: { 'factor=1': 'factor' }
    - kind: rename
      request: Rename dist to distance_between in app/shapes.py.
      before: { distance_between: dist }
      lines: 250
