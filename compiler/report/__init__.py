def report_html(*a):
    return ""
