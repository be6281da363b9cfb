"""What a user does on the page."""

import io
import zipfile

SIGN = "simplify?assignment=sign"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name)


def write(page, code, label="Your program"):
    page.get_by_role("textbox", name=label).focus()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def send(page, code):
    write(page, code)
    button(page, "Simplify").click()


def pick(page, label, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.get_by_label(label).set_input_files(file)


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path().read_bytes()


def editor(page, label="Your program"):
    return page.get_by_role("textbox", name=label)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def sign_in(page, key):
    page.get_by_label("Your key").fill(key)
    button(page, "Sign in").click()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()
