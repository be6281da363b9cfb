"""All that a server stores: its courses' folders and its database."""

from unknot.core.settings import ServerSettings
from unknot.serving.access.accounts import Accounts
from unknot.serving.access.links import Links
from unknot.serving.courses.catalog import Catalog, Course
from unknot.serving.jobs.history import History
from unknot.serving.opinions import Opinions
from unknot.serving.store.database import Database


class ServerData:
    """`unknot admin` opens it too, whether or not a server is running."""

    def __init__(self, settings: ServerSettings, create: bool = True) -> None:
        self.catalog, self.database = Catalog(settings), Database(settings, create)
        self.accounts, self.history = Accounts(self.database), History(self.database)
        self.opinions = Opinions(self.database)

    def links(self, course: Course) -> Links:
        return Links(course.folder, self.accounts.members(course=course.name))
