"""Handling a page under Streamlit's AppTest, by what a user would read."""


def find(elements, label):
    return next(each for each in elements if each.label == label)


def fill(app, label, value):
    find(app.text_input, label).set_value(str(value))
    return app


def press(app, label):
    assert not find(app.button, label).click().run().exception
    return app


def choose(app, label, value):
    assert not find(app.selectbox, label).set_value(value).run().exception
    return app


def read_text(app):
    return " ".join(each.value for each in (*app.text, *app.toast))
