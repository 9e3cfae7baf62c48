/** Maps, travel, transport, weather and food. */
export const places: string = `
# maps
map, 地图 < google maps, amap, mapbox, openstreetmap, gis, atlas, cartography, 高德 > location
location, place, 位置 地点 地方 场所 < where, spot, venue, whereabouts, poi, point of interest, landmark, area, 哪里 在哪 哪儿 兴趣点 > map
address, 地址 < street, postal code, zip code, postcode, street address, avenue, road, 街道 邮编 门牌 > location
coordinates, latitude, longitude, 坐标 经纬度 经度 纬度 座标 < lat, lng, lon, gps, lat long, position, pin > geocode, location
geocode, geocoding, 地理编码 < address to coordinates, pinpoint, on map > coordinates, address
reverse geocode, 逆地理编码 反向地理编码 逆向地理编码 < coordinates to address, what address > coordinates, address
directions, route, routing, 路线 导航 路径规划 < how to get, get to, get from, way to, navigate, turn by turn, drive to, commute, best way, 怎么走 怎么去 线路 > map
distance, 距离 < how far, far, miles, kilometers, km, travel time, eta, apart, mileage, 多远 里程 公里 > route
nearby, near, around, 附近 周边 周围 < close by, closest, nearest, near me, vicinity, local, walking distance, around here, in area, radius, 最近的 旁边 > place, search
elevation, altitude, 海拔 高程 < how high, sea level, height, terrain, above sea, how tall, 高度 地形
driving, drive, 驾车 开车 自驾 < by car > route
walking, walk, 步行 走路 < on foot, pedestrian > route
cycling, bicycling, bike, bicycle, 骑行 自行车 单车 > route
traffic, 路况 交通 < congestion, jam, roadworks, road closure, accident, 堵车 拥堵
opening hours, business hours, 营业时间 < open now, closing time, when open > place, details
city, town, 城市 < new york, london, paris, tokyo, beijing, shanghai, san francisco, los angeles, chicago, seattle, berlin, rome, sydney, toronto, singapore, hong kong, seoul, dubai, barcelona, boston, bangkok, 北京 上海 广州 深圳 杭州 成都 南京 武汉 西安 重庆 天津 香港 台北 东京 纽约 伦敦 巴黎 > location
country, nation, 国家 < france, germany, italy, spain, india, brazil, mexico, thailand, russia, europe, asia, africa, 各国
united states, usa, america, american, 美国 < california, texas, florida
united kingdom, uk, britain, british, 英国 < england, scotland, wales, london
china, chinese, 中国 < mainland, 国内
japan, japanese, 日本 < tokyo, osaka, kyoto
korea, korean, 韩国 < seoul
australia, australian, 澳大利亚 澳洲 < sydney, melbourne, brisbane
canada, canadian, 加拿大 < toronto, vancouver, montreal
global, world, worldwide, international, 全球 世界 国际 < abroad, overseas, foreign, 国外
boundary, district, 行政区 < county, province, state, borough, municipality, neighborhood, suburb, 省 区县 街区 > location
satellite imagery, street view, 卫星图 街景 < aerial, remote sensing, earth, 遥感 > map, image
geolocation, locate, 定位 < where am i, current location, ip location > location
amenity, facility, 设施 < atm, pharmacy, hospital, toilet, gas station, school, bank branch, library, 便利店 药店 厕所 > place, nearby
population, demographics, 人口 < census, residents, 人口普查

# travel
travel, trip, 旅行 旅游 出行 < vacation, holiday, journey, getaway, tour, tourism, tourist, traveler, visit, destination, backpacking, honeymoon, cruise, 度假 出差 游玩 目的地
itinerary, 行程 < travel plan, trip plan, day trip, 攻略 > travel, plan
hotel, accommodation, lodging, 酒店 住宿 旅馆 饭店 < stay, place to stay, hostel, resort, motel, airbnb, room, inn, vacation rental, bnb, check in, 民宿 宾馆 > travel, booking
flight, airline, 航班 机票 飞机 航空 < fly, flying, plane, airfare, airport, layover, round trip, one way, nonstop, boarding, aviation, aircraft, 机场 > travel
booking, book, reservation, reserve, 预订 预定 订 < 订票 订位
attraction, sightseeing, 景点 < things to do, must see, landmark, museum, monument, activities, experiences, sights, theme park, excursion, 名胜 景区 博物馆 好玩 > travel, place
visa, passport, 签证 护照 < immigration, entry requirements, customs, 移民 > travel
outdoors, hiking, 户外 徒步 < trail, camping, campground, national park, park, mountain, climbing, fishing, skiing, surfing, beach, 露营 公园 登山
ticket, 票 门票 < seat, admission, pass, 座位 余票 > booking
luggage, baggage, 行李 < packing, pack, suitcase, carry on > travel
loyalty, miles, points, 里程 积分 < frequent flyer, rewards, award
delay, 延误 晚点 < on time, delayed, cancelled, disruption, 准点 > status

# transport
train, rail, railway, 火车 高铁 列车 铁路 < 12306, amtrak, 动车 车次 火车票 车票 高铁票 > ticket, station
transit, public transport, 公共交通 公交 < bus, subway, metro, tram, underground, ferry, timetable, departure, arrival, 地铁 巴士 捷运 时刻表 > route
station, stop, 车站 站 < terminal, platform, 站点 火车站
transfer, interline, 中转 换乘 < connection, connecting, stopover, 转车
taxi, ride, 打车 出租车 < uber, lyft, cab, rideshare, 网约车 计程车
car, vehicle, automobile, auto, 汽车 车辆 车 < suv, truck, sedan, dealer, dealership, vin, toyota, tesla, motorcycle, car rental, automotive, 租车
electric vehicle, ev, 电动车 < charger, charging station, supercharger, 充电桩 充电 > car
fuel, petrol, gasoline, gas, 汽油 油价 < diesel, gas station, 加油站 > car
parking, 停车 停车场 < car park, carpark, garage > car
ship, vessel, 船 船舶 < boat, maritime, port, sailing, 港口

# weather
weather, 天气 气象 < rain, snow, sunny, cloudy, umbrella, storm, wind, humidity, precipitation, hot outside, cold outside, fog, meteorological, thunderstorm, metar, raining, drizzle, overcast, jacket, 下雨 下雪 降水 湿度 风力 晴 带伞 冷不冷 热不热 阴天 晴天 暴雨 > forecast, temperature
forecast, 预报 天气预报 < outlook, will it rain, next few days > weather
temperature, 温度 气温 < degrees, celsius, fahrenheit, warm, cold, hot, 多少度 > weather
air quality, aqi, 空气质量 < pollution, smog, pm2, pollen, ozone, uv, 雾霾 污染 > weather
climate, 气候 < carbon, emissions, global warming, sustainability, greenhouse, renewable, environment, eco friendly, 碳排放 环保
disaster, 灾害 < earthquake, hurricane, typhoon, flood, wildfire, tsunami, tornado, volcano, 地震 台风 洪水 > alert
earthquake, seismic, quake, 地震 < tremor, magnitude, richter, 震级
sunrise, sunset, 日出 日落 < dawn, dusk, moon phase, tide, 潮汐 月相
wind, 风 风速 < gust, breeze, 风向 > weather
snow, 雪 < snowfall, blizzard, ski, 降雪 > weather
wave, surf, 海浪 < swell, marine, ocean, sea, 海洋 > weather

# food
restaurant, dining, 餐厅 餐馆 饭店 < eat, eatery, cafe, coffee shop, diner, bar, bistro, place to eat, dinner, lunch, brunch, sushi, pizza, yelp, takeout, table for, 吃饭 咖啡店 咖啡馆 外卖 > food, place
food, meal, dish, cuisine, 美食 食物 菜 菜品 < eat, breakfast, lunch, dinner, snack, dessert, hungry, menu, 吃 吃什么 早餐 午餐 晚餐 菜单 餐
recipe, cooking, cook, 菜谱 食谱 做法 烹饪 < bake, baking, ingredient, kitchen, chef, homemade, meal plan, chicken, pasta, soup, salad, cake, 做菜 做饭 食材 料理 > food
grocery, supermarket, 超市 杂货 < shopping list, pantry, 买菜 > food
drink, beverage, 饮品 饮料 < cocktail, wine, beer, coffee, tea, whiskey, sake, liquor, 酒 咖啡 茶 鸡尾酒
diet, nutrition, 饮食 营养 < calorie, protein, carbs, vegan, vegetarian, keto, gluten, macros, allergy, nutrient, vitamin, 热量 卡路里 素食 忌口 过敏 > food, health
`
