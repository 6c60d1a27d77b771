/** Grammar and politeness: never searched for. */
export const STOP_WORDS = `
a an the and or but nor so yet if then than that this these those there here of to in on at by for with from as into onto
about via per upon within without through during between among across along toward towards regarding whether while because
since until unless although though also too very really just quite rather either neither both each any some such own
i me my mine myself we us our ours you your yours he him his she her hers it its itself they them their theirs
is am are was were be been being do does did doing have has had having can could will would shall should may might must
what which who whom whose when where why how not no yes s t d m ll re ve don doesn didn isn aren wasn haven couldn wouldn
please kindly thanks thank hi hello hey ok okay let lets want wants wanted need needs needed like wish able
something anything someone anyone etc e g ie eg additionally finally lastly furthermore moreover afterwards
`;

/**
 * Words that any request or description may contain. A catalog is too small a sample to show that they are common, so
 * they get a low weight regardless of their frequency in it.
 */
export const COMMON_WORDS = `
help assist assistance provide give tell know use using used try look looking interested curious wonder appreciate love
hope think believe feel seem mean say said ask able allow enable offer support include including involve require ensure
make take put keep come go bring see get got start begin continue become happen need consider understand explore
specific specifically specified particular certain given various different several many much more most less least few
other another same similar all every everything one two three four five first second third last next once again still
already ever never always often now currently recently soon later after before up down out off over under around well
good great best better nice amazing excellent perfect ideal suitable appropriate proper right sure important useful helpful
relevant related available possible necessary easy easily quick quickly simple simply effective efficient accurate
comprehensive detailed thorough complete extensive wide range variety valuable unique popular famous major main key top high
low big small large long short new old real actual general overall additional further potential personal exact precise
information info detail data thing stuff way kind type sort part piece bit lot number set example case point aspect factor
option purpose reason result level area field term matter topic subject idea insight advice tip guidance suggestion
suggest recommend recommendation prefer preference based according following follow called named titled regard
tool function api plugin app application service system feature request user people person world today day week year
work perform conduct obtain access receive return value name id online free powerful ultimate instantly
`;
