# The format is that of assets/trial/javascript.yaml. `lines` asks for a longer file: see tasks.ts.
- name: lists
  code: |
    // IndexOf finds a value in a list.
    func IndexOf(list []string, value string) int {
    	for i, item := range list {
    		if item == value {
    			return i
    		}
    	}
    	return -1
    }

    func Contains(list []string, value string) bool {
    	return IndexOf(list, value) >= 0
    }

    func Smallest(numbers []int) int {
    	least := numbers[0]
    	for _, n := range numbers {
    		if n < least {
    			least = n
    		}
    	}
    	return least
    }

    func FirstN(list []string, n int) []string {
    	if n > len(list) {
    		return list
    	}
    	return list[:n]
    }
  test: |
    list := []string{"a", "b"}
    shows("1 -1 true false", IndexOf(list, "b"), IndexOf(list, "c"), Contains(list, "a"), Contains(list, "c"))
    shows("3 [a] [a b]", Smallest([]int{5, 3, 4}), FirstN(list, 1), FirstN(list, 5))
  tasks:
    - kind: fix
      request: IndexOf returns 0 for a missing value, which looks like a match. It should return -1.
      before: { 'return -1': 'return 0' }
    - kind: fix
      request: Smallest gives 0 when all the numbers are positive. Start from the first number instead.
      before: { 'least := numbers[0]': 'least := 0' }
      lines: 130
    - kind: fix
      request: FirstN panics when n is larger than the list. Return the whole list in that case.
      before: { "\tif n > len(list) {\n\t\treturn list\n\t}\n": '' }
      lines: 2000
    - kind: rename
      request: Rename Pos to IndexOf.
      before: { IndexOf: Pos }
- name: address
  code: |
    const DefaultPort = 8080

    func ParsePort(text string) (int, error) {
    	port, err := strconv.Atoi(text)
    	if err != nil {
    		return 0, err
    	}
    	if port > 65535 {
    		return 0, errors.New("port out of range")
    	}
    	return port, nil
    }

    func BaseURL(host string, secure bool) string {
    	scheme := "http"
    	if secure {
    		scheme = "https"
    	}
    	return fmt.Sprintf("%s://%s:%d", scheme, host, DefaultPort)
    }

    // CleanHost prepares a host name for comparison.
    func CleanHost(host string) string {
    	return strings.ToLower(strings.TrimSpace(host))
    }
  test: |
    fails := func(text string) bool { _, err := ParsePort(text); return err != nil }
    shows("false true true", fails("65535"), fails("65536"), fails("x"))
    shows("https://a:8080http://a:8080", BaseURL("a", true)+BaseURL("a", false))
    shows("a.b", CleanHost(" A.b "))
  tasks:
    - kind: feature
      request: ParsePort should return an error for ports above 65535.
      before: { "\tif port > 65535 {\n\t\treturn 0, errors.New(\"port out of range\")\n\t}\n": '' }
    - kind: fix
      request: BaseURL uses http for secure connections and https for the others. It should be the other way round.
      before: { 'if secure': 'if !secure' }
      lines: 100
    - kind: feature
      request: CleanHost should also strip the spaces around the name.
      before: { 'strings.TrimSpace(host)': 'host' }
    - kind: feature
      request: The default port should be 8080.
      before: { '= 8080': '= 80' }
      lines: 700
- name: stack
  code: |
    type Stack struct {
    	items []int
    }

    func (s *Stack) Push(item int) {
    	s.items = append(s.items, item)
    }

    // Pop takes the top item off. The second result is false if there is none.
    func (s *Stack) Pop() (int, bool) {
    	if len(s.items) == 0 {
    		return 0, false
    	}
    	top := s.items[len(s.items)-1]
    	s.items = s.items[:len(s.items)-1]
    	return top, true
    }

    func (s *Stack) Len() int {
    	return len(s.items)
    }

    func (s *Stack) PushAll(items []int) {
    	for _, item := range items {
    		s.Push(item)
    	}
    }
  test: |
    s := &Stack{}
    _, ok := s.Pop()
    s.PushAll([]int{7, 8})
    top, _ := s.Pop()
    shows("false 8 1", ok, top, s.Len())
  tasks:
    - kind: fix
      request: Pop returns the top item but leaves it on the stack.
      before: { "\ts.items = s.items[:len(s.items)-1]\n": '' }
    - kind: feature
      request: Add a Len method to Stack that returns how many items it holds.
      before: { "\nfunc (s *Stack) Len() int {\n\treturn len(s.items)\n}\n": '' }
      lines: 170
    - kind: fix
      request: PushAll pushes the indexes and not the items themselves.
      before: { '_, item := range': 'item := range' }
    - kind: rename
      request: Stack.AddMany should be called PushAll, to match Push.
      before: { PushAll: AddMany }
- name: dates
  code: |
    func IsLeapYear(year int) bool {
    	return year%4 == 0 && (year%100 != 0 || year%400 == 0)
    }

    func DaysInYear(year int) int {
    	if IsLeapYear(year) {
    		return 366
    	}
    	return 365
    }

    // FormatDate writes a date as year, month and day.
    func FormatDate(year, month, day int) string {
    	return fmt.Sprintf("%d-%02d-%02d", year, month, day)
    }

    func IsWeekend(day string) bool {
    	return day == "Saturday" || day == "Sunday"
    }

    func Quarter(month int) int {
    	return (month-1)/3 + 1
    }
  test: |
    shows("true false true", IsLeapYear(2024), IsLeapYear(1900), IsLeapYear(2000))
    shows("366 365 365", DaysInYear(2024), DaysInYear(2023), DaysInYear(1900))
    shows("2024-03-07", FormatDate(2024, 3, 7))
    shows("true true false", IsWeekend("Saturday"), IsWeekend("Sunday"), IsWeekend("Monday"))
  tasks:
    - kind: fix
      request: IsLeapYear says that 1900 was a leap year. Years divisible by 100 are leap years only if they are also divisible by 400.
      before: { ' && (year%100 != 0 || year%400 == 0)': '' }
      lines: 1100
    - kind: feature
      request: DaysInYear always returns 365. Use IsLeapYear to return 366 for leap years.
      before: { "\tif IsLeapYear(year) {\n\t\treturn 366\n\t}\n": '' }
    - kind: fix
      request: Dates come out as 2024-3-7. Format the month and day with two digits.
      before: { '%02d': '%d' }
      lines: 250
    - kind: fix
      request: Sunday is not recognised as a weekend day.
      before: { ' || day == "Sunday"': '' }
