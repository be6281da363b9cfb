days = int(input())
rain = []
for word in input().split():
    rain.append(int(word))

# add up the whole period
total = 0
for i in range(days):
    total = total + rain[i]

wettest = rain[0]
for mm in rain:
    if mm > wettest:
        wettest = mm

dry = 0  # days without any rain
for mm in rain:
    if mm == 0:
        dry += 1

print(total, wettest, dry)
if total > 100:
    if dry == 0:
        print("flood warning")
    else:
        print("all clear")
else:
    print("all clear")
