"""Matches a table's headings to the fields of a message or a contact."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from epigraph.errors import InvalidInput

# The headings that each field answers to, best first, as `plain` spells them.
FIELDS = {
    "text": "text message messagetext messagebody body content msg utterance transcript "
    "nachricht mensaje mensagem texte texto",
    "speaker": "speaker sender from author speakername sendername fromname authorname username "
    "user who absender von remitente expediteur auteur autor",
    "role": "role",
    "to": "to recipient recipients receiver toemail empfanger destinataire destinatario",
    "at": "at occurredat timestamp datetime dateandtime sentat createdat messagedate datesent "
    "sentdate date sent created when ts epoch unixtime day datum fecha zeitstempel",
    "time": "time timeofday uhrzeit zeit hora heure",
    "channel": "channel channelname chat chatname chatsession room group channelid chatid",
    "thread": "thread threadid threadts conversation conversationid session sessionid",
    "id": "id messageid contactid recordid uid uuid",
    "title": "title subject betreff",
    "tags": "tags tag labels categories",
    "name": "name fullname contactname displayname contact person nombre nom nome",
    "first_name": "firstname givenname first forename vorname prenom",
    "middle_name": "middlename additionalname",
    "last_name": "lastname familyname surname last nachname apellido apellidos nomdefamille",
    "suffix": "suffix namesuffix",
    "nickname": "nickname",
    "email": "email emailaddress mail senderemail fromemail speakeremail authoremail "
    "emailadresse courriel correo",
    "phone": "phone phonenumber mobile mobilephone mobilenumber cell cellphone telephone tel "
    "senderphone telefon telefono",
    "handle": "handle",
    "company": "company companyname organization organisation organizationname "
    "organization1name employer org accountname firma empresa entreprise",
    "city": "city homecity town address1city stadt ort ciudad ville",
    "birthday": "birthday birthdate dateofbirth dob born geburtstag geburtsdatum",
}
# Address books have several columns of these: "E-mail 2 - Value", "Business Phone". A company's
# or an assistant's number is not the person's own.
_OWN = r"(?:home|work|business|personal|primary|secondary|other|mobile)?"
_REPEATED = {
    "email": re.compile(_OWN + r"email\d*(?:address|value)?\d*"),
    "phone": re.compile(_OWN + r"phone\d*(?:number|value)?\d*"),
}

Columns = dict[str, list[int]]


def plain(heading: str) -> str:
    """A heading or key without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading).casefold()))


def match_columns(headings: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """The positions of each field's columns. `chosen` gives a field's heading, or "" for none."""
    columns = {field: [_position(headings, field, name)] for field, name in chosen.items() if name}
    taken = {positions[0] for positions in columns.values()}
    # A note in brackets, as in "Date (UTC)", is no part of the name.
    free = {
        index: plain(heading.partition("(")[0])
        for index, heading in enumerate(headings)
        if index not in taken
    }
    for field, spellings in FIELDS.items():
        if field in chosen:
            continue
        names = spellings.split()
        found = sorted((i for i in free if free[i] in names), key=lambda i: names.index(free[i]))
        if pattern := _REPEATED.get(field):
            found += [i for i in free if i not in found and pattern.fullmatch(free[i])]
        if found:
            columns[field] = found if pattern else found[:1]
    return columns


def _position(headings: Sequence[str], field: str, wanted: str) -> int:
    if wanted in headings:
        return headings.index(wanted)
    names = [plain(heading) for heading in headings]
    if plain(wanted) and plain(wanted) in names:
        return names.index(plain(wanted))
    raise InvalidInput(f"no column is named {wanted!r}", f"--column {field}")
