/**
 * Topics, one per paragraph. A request and a tool that share a topic are related even with no word in common, such as
 * "will it rain" and "weather forecast". Ambiguous words are omitted.
 */
export const TOPICS = `
weather forecast temperature rain rainy snow sunny cloudy wind windy humidity storm thunderstorm precipitation climate celsius
fahrenheit umbrella hurricane fog meteorology uv

pollution air pollen smog aqi emission carbon environmental sustainability recycle renewable ecology ozone

earthquake seismic tsunami volcano flood wildfire disaster magnitude tremor

finance financial stock invest investor investment portfolio dividend equity ticker nasdaq earnings etf trading trader
shareholder valuation revenue profit economy economic inflation gdp bond commodity asset hedge bullish ipo

cryptocurrency crypto bitcoin btc ethereum eth blockchain nft defi wallet coin solana binance coinbase dogecoin

currency dollar euro yen yuan rupee peso sterling usd eur gbp jpy cny cad aud inr forex exchange

bank banking payment pay money deposit withdraw balance credit debit transaction refund invoice billing payout stripe paypal
venmo savings checking

loan mortgage debt repayment borrow lender amortization installment afford insurance premium retirement pension

tax accounting expense payroll ledger bookkeeping vat deduction income budget receipt

shop shopping buy purchase product cart checkout retail store discount coupon deal bargain sale amazon ebay walmart shopify
ecommerce brand seller marketplace cheapest

laptop smartphone headphone camera tablet gadget electronics iphone android television appliance speaker console

gift present birthday anniversary christmas wedding valentine celebration occasion surprise

fashion clothes clothing outfit dress shirt shoe jacket jeans wear wardrobe apparel accessory jewelry sneaker

beauty cosmetic skincare makeup skin hair salon lipstick perfume fragrance shampoo spa haircut stylist

travel trip vacation holiday itinerary destination tourist tourism tour sightseeing attraction visa passport abroad cruise
landmark getaway beach island

flight airline airport fly plane airfare layover boarding aviation aircraft pilot

hotel accommodation lodging resort hostel motel airbnb suite guest

train bus subway metro transit railway station commute tram ferry timetable transportation

taxi cab uber lyft ride rideshare driver

car vehicle automobile automotive dealer dealership sedan suv truck mileage fuel petrol gasoline diesel tesla toyota
honda ford bmw parking ev motorcycle tire

map direction route navigation distance coordinate latitude longitude gps geocode traffic street nearby satellite road

shipping shipment parcel courier delivery freight fedex dhl logistics warehouse inventory cargo

house apartment property estate rent realtor bedroom bathroom condo housing landlord tenant neighborhood villa

food recipe cook cooking meal ingredient dish bake dinner lunch breakfast dessert cuisine vegan vegetarian kitchen grocery
chicken pasta pizza burger salad soup cake snack gluten

restaurant dining dine eat cafe menu bistro sushi takeout reservation cuisine brunch

drink beverage coffee tea latte wine beer cocktail juice milk whiskey

nutrition diet calorie protein carbohydrate vitamin nutrient dietary keto

fitness workout exercise gym muscle yoga cardio jogging marathon stretching abs bmi

health medical doctor patient hospital clinic symptom disease diagnosis treatment medicine medication drug prescription therapy
vaccine cancer diabetes covid flu infection surgery dentist clinical pain fever pharmacy

mental meditation stress anxiety mindfulness mood wellness therapist psychology habit motivation emotion relax

music song album artist playlist singer band lyrics spotify melody chord guitar piano jazz rap concert genre

movie film cinema actor actress director netflix imdb showtime theater episode television tv comedy thriller horror drama
documentary anime streaming

video youtube vimeo tiktok clip footage subtitle caption transcript vlog

audio podcast speech voice transcribe transcription radio microphone narration pronounce mp3

image photo picture photograph photography illustration wallpaper crop blur png jpg jpeg logo icon portrait drawing

art artwork painting museum gallery sculpture exhibition painter masterpiece

meme gif joke funny humor hilarious laugh sticker

design font typography palette layout template mockup figma canva poster banner graphic flyer

novel author literature fiction ebook chapter bestseller isbn poem poetry story storytelling reading

game gaming play player puzzle chess trivia riddle sudoku crossword poker dice minecraft pokemon xbox playstation nintendo
multiplayer rpg adventure

sport football soccer basketball baseball hockey tennis cricket golf league nba nfl nhl mlb tournament championship athlete
standings olympic playoff

news headline journalism newspaper breaking journalist bbc cnn reuters happenings

politics political election government congress senate parliament president vote senator lobbying legislation

law legal lawyer attorney court lawsuit statute regulation contract compliance patent trademark copyright criminal crime

job career resume hiring recruit recruiter interview employer employment salary vacancy candidate internship freelance
linkedin applicant talent

education course learn lesson student teacher tutor school university college curriculum exam homework lecture degree
certification flashcard coursera study

research paper academic scholar scholarly journal citation arxiv pubmed scientific thesis publication bibliography doi

translate translation language english spanish french german chinese japanese korean italian portuguese russian arabic hindi
mandarin vocabulary grammar pronunciation fluent dictionary

writing essay blog paragraph rewrite proofread paraphrase copywriting plagiarism tone wording spelling

math mathematics calculator equation formula algebra calculus arithmetic integral derivative multiply divide subtract sqrt
factorial logarithm geometry percentage probability

space nasa planet mars moon astronomy galaxy telescope astronaut rocket orbit asteroid universe rover cosmos spacecraft

astrology horoscope zodiac tarot fortune numerology aries taurus gemini virgo libra scorpio sagittarius capricorn aquarius pisces

religion bible quran prayer verse scripture church islam spiritual faith

history historical ancient century medieval civilization empire era war dynasty

biology gene dna protein cell genome species organism bacteria enzyme

chemistry chemical molecule compound atom reaction acid polymer

animal pet dog cat puppy bird fish breed veterinarian wildlife horse

plant garden gardening flower soil crop farm agriculture seed harvest fertilizer

outdoor hike hiking trail camping mountain ski surf park fishing climbing

charity nonprofit donate donation volunteer fundraising philanthropy

marketing advertising campaign seo keyword ad audience ppc backlink serp promotion branding influencer

sales crm lead prospect customer salesforce hubspot opportunity

twitter tweet instagram facebook reddit social hashtag follower tiktok mastodon

email mail inbox gmail outlook recipient newsletter mailbox smtp

slack discord telegram whatsapp sms chat messaging channel

calendar meeting appointment agenda reminder schedule availability attendee reschedule alarm

clock timezone timer countdown utc gmt stopwatch

todo task checklist productivity reminder deadline kanban trello asana jira backlog sprint note notebook

pdf document docx powerpoint slide presentation spreadsheet excel csv

chart graph diagram plot visualize visualization flowchart histogram dashboard mindmap

survey questionnaire poll quiz feedback

code programming python javascript typescript java rust compiler debug developer software snippet coding algorithm

git github gitlab repository commit branch merge fork

database sql postgres postgresql mysql sqlite mongodb redis schema

cloud aws azure gcp kubernetes docker container cluster pod server deployment devops terraform s3 ec2 lambda bucket

website webpage url html browser domain dns hosting wordpress scrape crawl whois

security vulnerability malware phishing hack breach firewall encryption cyber threat exploit password

thermostat lamp lights dimmer conditioner heater vacuum washer oven fridge doorbell
`;
