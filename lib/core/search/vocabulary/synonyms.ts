/** Verbs common to tools of every kind. Each line is a synonym group; no verb alone identifies a tool. */
export const ACTIONS = `
get fetch retrieve read show view display obtain see load inspect describe dump pull check
list enumerate show browse all
search find lookup look query locate discover seek
create new add make open generate insert post
update edit modify change set patch alter adjust amend revise replace rename
delete remove erase drop destroy discard clear purge forget trash wipe
run execute trigger invoke launch start evaluate perform rerun retry
stop cancel abort halt terminate kill end close quit
write save store put persist record
send post submit publish
`;

/** The actions that differ only by a server's naming convention. */
export const SAME_ACTIONS = "get fetch retrieve; delete remove; update modify edit; search find; run execute";

/** Each line is words that a request and a description may use for the same thing. */
export const SYNONYMS = `
calculate compute determine estimate solve; analyze analysis examine assess evaluate review audit; check verify validate confirm test
convert transform turn change; summarize summary overview recap digest brief; compare comparison diff difference versus
copy duplicate clone; move rename relocate transfer; merge combine join; download export; upload attach import
navigate go visit browse goto; click tap press hit; hover mouse mouseover; type enter input fill; select choose pick switch; wait sleep pause delay
restart reboot reload refresh; undo revert rollback restore; enable activate; disable deactivate mute; approve accept; reject decline deny
subscribe watch follow subscription; unsubscribe unwatch unfollow subscription; monitor track watch; assign delegate; share invite
reply respond answer comment; notify notification alert remind reminder; remember memorize memory recall; link connect relation relationship associate
book reserve reservation booking; buy purchase order shop; pay payment charge; sell sale; rent rental lease hire; schedule plan arrange
play listen stream; predict forecast prediction; explain explanation describe; learn study teach; rewrite rephrase paraphrase reword
build create generate make design compose; draw sketch paint; extract scrape parse crawl; fix repair debug troubleshoot; improve optimize enhance boost
sort order rank; count total sum; encrypt encode; decrypt decode; compress zip archive; deploy release publish ship; install setup configure
login authenticate authentication; register enroll; close resolve dismiss solve; reopen open; append add; capture screenshot snapshot
latest newest recent last current; previous back earlier; multiple several many batch bulk; near nearby nearest closest local; cheap affordable budget inexpensive
issue ticket bug; task todo chore; folder directory; file document; url link website site webpage page; web internet online
image picture photo photograph; video clip footage; audio sound voice; email mail inbox; message chat conversation; note memo
user member person account profile; customer client; employee staff worker; team group; company business organization firm corporation
error exception failure crash; log history; vulnerability advisory security; secret credential token password key; permission access role
workflow pipeline action; dialog popup modal alert; dropdown select option; viewport window screen; tab page; script code snippet program
row record entry; table sheet spreadsheet; column field property attribute; label tag; status state; setting configuration preference
info information detail metadata; content text body; title name heading; size dimension; fact observation; emoji reaction; structure tree hierarchy
price cost fee fare rate quote; money fund cash; invoice bill receipt; discount coupon deal promotion voucher; product item goods merchandise
stock share equity; salary wage pay; loan mortgage; job career employment vacancy position; meeting event appointment call; calendar schedule agenda
location place address position; direction route; trip travel journey vacation holiday tour; flight plane airline fly; hotel accommodation lodging stay room
house home apartment property; car vehicle automobile auto; taxi cab ride; train rail railway; bus coach; parcel package shipment delivery
movie film cinema; song music track; article paper publication; news headline; food meal dish; drink beverage; restaurant eatery diner
doctor physician; medicine drug medication; disease illness condition; exercise workout fitness; child kid baby; gift present; clothes clothing outfit apparel
metric statistics analytics measurement; announce broadcast post; incident outage downtime; health uptime status; refund reimburse repay
finish complete done; archive hide; backup snapshot; contact lead; domain host; bucket storage; spreadsheet workbook; slide deck presentation
chart graph plot diagram; course class lesson tutorial; quiz test exam; law legal legislation; meaning definition define; phone mobile telephone
`;
