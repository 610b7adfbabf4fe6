"""The English words that the patterns know, in lower case."""


def words(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


# Who "I" is in a note, and the name of a chat API's user.
USER = "user"

HONORIFICS = words(
    """mr mrs ms mx miss dr prof sir dame lady lord rev reverend fr hon capt col gen lt sgt sen
    king queen prince princess duke duchess emperor empress dowager cardinal bishop pope rabbi aunt
    auntie uncle grandma grandpa"""
)
LEGAL_FORMS = words("inc ltd llc llp plc corp co gmbh ag sa bv pte pty")
GENERATIONS = words("jr sr ii iii iv")
NAME_PARTICLES = words("de del do della der den di da du dos la le van von bin ibn al el y &")

SCHOOLS = words(
    """university college school academy institute polytechnic seminary conservatory universidad
    université universität instituto lycée gymnasium"""
)
SCHOOL_NAMES = words("mit ucla nyu harvard yale stanford princeton caltech cornell state")
# One joins, and does not work at, these.
ASSOCIATIONS = words(
    """association society club party union league council committee board parliament congress
    senate assembly chamber federation guild order chapter band team choir church forum fraternity
    sorority alliance coalition movement"""
)
# These may go on with "of" or "for": Bank of America.
INSTITUTIONS = (
    SCHOOLS
    | ASSOCIATIONS
    | words(
        """bank department ministry office bureau center centre museum hospital foundation agency
    commission faculty court library journal house corps authority organization organisation
    administration laboratory gallery trust fund"""
    )
)
COMPANY_WORDS = (
    INSTITUTIONS
    | LEGAL_FORMS
    | words(
        """company corporation group holdings partners associates labs lab laboratories systems
    technologies technology tech software solutions services consulting capital ventures industries
    international media studio studios press records airlines airways motors robotics analytics
    logistics energy health healthcare clinic insurance financial mutual networks communications
    entertainment enterprises pharmaceuticals bakery cafe restaurant hotel works army navy
    orchestra times news digital global management ai games"""
    )
)
STREETS = words("street st avenue ave road rd lane drive boulevard blvd")
PLACE_WORDS = STREETS | words(
    "city county island islands valley bay beach province township area falls lake canyon mountains"
)
COMPASS = words("north south east west northern southern eastern western central greater downtown")
EVENT_WORDS = words(
    "conference summit festival fest expo olympics marathon war cup championship parade"
)

# Capitalised, these are still a title and no part of a name.
TITLES = words(
    """ceo c.e.o cto cfo coo cio cmo vp svp evp president vice-president chairman chairwoman
    chairperson chair director manager officer founder co-founder cofounder owner co-owner partner
    principal professor lecturer instructor teacher researcher scientist engineer developer
    designer architect analyst consultant advisor adviser attorney counsel editor editor-in-chief
    secretary treasurer commissioner administrator coordinator supervisor specialist member fellow
    trustee executive associate assistant intern chef coach producer curator chancellor provost
    superintendent strategist representative accountant head lead leader dean nurse
    secretary-general investigator ambassador"""
)
ROLES = TITLES | words(
    """employee staffer worker programmer lawyer solicitor barrister paralegal doctor physician
    surgeon dentist pharmacist therapist counselor counsellor psychologist psychiatrist paramedic
    midwife vet veterinarian journalist reporter correspondent columnist writer author photographer
    artist illustrator musician singer guitarist drummer bassist vocalist actor actress dancer
    filmmaker cook baker barista bartender waiter waitress cashier clerk receptionist recruiter
    salesperson salesman banker trader broker agent economist auditor mathematician physicist
    chemist biologist historian philosopher scholar librarian tutor technician mechanic electrician
    plumber carpenter builder farmer driver pilot firefighter postdoc apprentice contractor
    freelancer translator publisher anchor presenter spokesman spokeswoman spokesperson marketer
    trainer planner pastor priest dev pm volunteer player footballer investor welder machinist
    painter gardener florist butcher barber hairdresser stylist tailor caregiver nanny cleaner
    janitor courier dispatcher inspector surveyor actuary underwriter teller bookkeeper copywriter
    animator composer optician optometrist physio physiotherapist dietitian nutritionist hygienist
    radiologist cardiologist neurologist oncologist pediatrician geologist statistician linguist
    interpreter detective soldier attendant operator tester sysadmin sre swe"""
)
MEMBER_ROLES = words("member fellow trustee volunteer guitarist drummer bassist vocalist singer")
FOUNDER_ROLES = words("founder co-founder cofounder")
# What a role may be "of" without naming an employer.
FIELDS = words(
    """engineering marketing sales finance operations product design research development
    technology science sciences mathematics physics chemistry biology economics history law
    medicine philosophy psychology sociology english music art arts education business strategy
    communications resources human data software security legal computer studies policy affairs
    department division group team branch relations management growth people staff directors
    literature it hr"""
)
RANKS = FIELDS | words(
    """chief senior junior vice deputy managing general executive associate assistant adjunct
    emerita country visiting founding interim acting regional national global financial operating
    technical creative artistic scientific medical commercial information emeritus distinguished
    board project program account group lead head principal former honorary backend frontend
    civil mechanical electrical chemical structural clinical"""
)
FORMER = words("former ex old previous past late retired then")

PETS = words(
    "dog puppy pup cat kitten kitty rabbit bunny hamster parrot turtle snake horse pet pig"
)
SPOUSES = words("wife husband spouse hubby widow widower consort bride")
SWEETHEARTS = words("girlfriend boyfriend gf bf fiance fiancee fiancé fiancée")
SIBLINGS = words("sister brother sibling sis")
PARENTS = words("mother father mom mum dad parent")
CHILDREN = words("son daughter child kid")
FRIENDS = words("friend buddy bestie pal")
BOSSES = words("boss manager supervisor")
ACQUAINTANCES = words(
    """colleague coworker co-worker teammate neighbor neighbour roommate flatmate cousin niece
    nephew mentor partner"""
)
KIN = SPOUSES | SWEETHEARTS | SIBLINGS | PARENTS | CHILDREN | FRIENDS | BOSSES | ACQUAINTANCES
RELATIVES = KIN | words(
    """grandma grandmother granny nan grandpa grandfather grandson granddaughter aunt uncle baby
    stepson stepdaughter mother-in-law father-in-law sister-in-law brother-in-law landlord doctor"""
)
FEMALE = words("she her wife girlfriend sister mother mom mum daughter niece widow aunt grandma")
MALE = words("he him his husband boyfriend brother father dad son nephew widower uncle grandpa")

POSSESSIONS = words("car truck van bike motorcycle house apartment flat laptop boat store studio")
# These are the speaker's even with no "my".
OWN_FIGURES = words("budget rent salary")
ENDING_VERBS = words(
    "sell quit give stop lose return donate drop finish close shut leave cancel switch"
)

# These nouns name nothing in particular.
VAGUE_NOUNS = words(
    """thing laugh adventure path success attitude stuff something anything everything nothing
    someone anyone everyone everybody lot ton load bit way kind sort time moment day while week year
    today idea question point problem chance pic picture photo shot look peek update news word
    support help advice encouragement tip suggestion feedback offer difference impact change fun
    blast life world journey other people one best progress effort mind heart back eye try go step
    part side place feeling sense reason end rest challenge dream goal joy happiness smile
    positivity motivation strength hope love kindness spirit vibe energy experience opportunity
    thought conversation chat talk future ride touch luck doubt clue minute second sec wait matter
    deal hand work plan detail info information message email reply answer call note link example"""
)
PICTURES = words("pic picture photo shot video")

# Verbs that open a sentence, and that the tagger joins to the name after them.
OPENING_VERBS = words(
    """call text email contact ask tell meet met ping message see saw join joined joining left
    leaving love visited visiting married dating introducing cc customer client patient candidate
    glad guess sounds seems looks happy"""
)
NEVER_NAMES = words(
    """i not never hey hi hello hiya bye goodbye thanks thank thx cheers congrats congratulations
    wow woah whoa yay yeah yep yup yes nope oh ooh ah aw aww ugh hmm haha hahaha lol lmao omg btw
    fyi imo tbh idk asap ok okay oops phew sorry please pls dear welcome gonna wanna gotta lemme
    mom mum dad god tv phd ph.d mba bsc msc ba ma bs md m.d b.a b.s m.a m.s esq cpa ps re fwd am pm
    monday tuesday wednesday thursday friday saturday sunday christmas easter thanksgiving january
    february july september october november december halloween topic context decision rationale
    todo tbd wip eod eta ooo wfh pto nb q1 q2 q3 q4 jk"""
)
# Bare nouns after "work at" and the like that name no employer.
NOT_EMPLOYERS = words(
    """home work night nights school college uni university noon midnight dawn lunch dinner
    breakfast least first last once times weekends scale speed pace full half present reception
    church camp risk desk office gym hospital free money fun hours days weeks months years myself
    people clients forces us them today tonight"""
)
# Where one moves a call or a program, and neither lives nor works.
TOOLS = words(
    """zoom slack teams discord skype whatsapp telegram signal instagram tiktok facetime jira
    postgres postgresql mysql redis linux windows mac macos android ios python java javascript
    typescript rust react kubernetes docker aws azure gcp github gitlab gmail excel twitter facebook
    linkedin reddit snapchat youtube tinder strava duolingo chrome firefox safari ubuntu"""
)
# One is mostly at these as a customer.
VENUES = words(
    """starbucks costco walmart target ikea mcdonald's mcdonalds tesco aldi lidl safeway chipotle
    cafe café restaurant bar pub hotel mall market airport station park gym fitness"""
)
# Part of an address, and no town.
ADDRESS_WORDS = words("apartment apt flat unit room suite floor building block plan step stage")


def has_word(name: str, among: frozenset[str]) -> bool:
    return not among.isdisjoint(name.casefold().split())
