//! XML read as a stream, in which any one element can be taken whole.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use votary_model::LimitError;
use votary_model::limits::MAX_DEPTH;

use crate::cursor::Cursor;
use crate::error::{Fault, Result, fault};

/// An element. Its text and children are there once it has been through [`Document::fill`].
pub(crate) struct Element<'a> {
    tag: BytesStart<'a>,
    open: bool,
    /// Where it starts in the document.
    pub offset: usize,
    /// How much of its parent's text comes before it.
    pub text_before: usize,
    pub text: Cow<'a, str>,
    pub children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    pub fn name(&self) -> &str {
        self.tag.name().0
    }

    pub fn has_attributes(&self) -> bool {
        !self.tag.attributes_raw().is_empty()
    }

    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'_, str>>> {
        let mut attributes = self.tag.attributes();
        for attribute in attributes.with_checks(false) {
            let attribute =
                attribute.map_err(|cause| fault!("malformed XML: {cause}").at(self.offset))?;
            if attribute.key.0 == name {
                return Ok(Some(attribute.value));
            }
        }
        Ok(None)
    }

    pub fn required(&self, name: &str) -> Result<Cow<'_, str>> {
        let missing = || fault!("<{}> lacks the attribute {name:?}", self.name()).at(self.offset);
        self.attribute(name)?.ok_or_else(missing)
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>> {
        self.attribute(name)?.map(|value| whole(&value, Cursor::integer)).transpose()
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        Ok(self.attribute(name)?.map(|value| value.eq_ignore_ascii_case("true") || value == "1"))
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Element<'a>> {
        self.children.iter().filter(move |child| child.name() == name)
    }

    pub fn find(&self, name: &'static str) -> Option<&Element<'a>> {
        self.all(name).next()
    }

    pub fn child(&self, name: &'static str) -> Result<&Element<'a>> {
        self.find(name).ok_or_else(|| fault!("<{}> lacks <{name}>", self.name()).at(self.offset))
    }

    /// The child of this name or, in the short form that leaves it out, the element itself.
    pub fn child_or_self(&self, name: &'static str) -> &Element<'a> {
        self.find(name).unwrap_or(self)
    }

    pub fn unexpected(&self, expected: &str) -> Fault {
        fault!("expected {expected}, found <{}>", self.name()).at(self.offset)
    }
}

/// Reads all of `text` with `read`.
pub(crate) fn whole<'a, T>(
    text: &'a str,
    read: impl FnOnce(&mut Cursor<'a>) -> Result<T>,
) -> Result<T> {
    let mut cursor = Cursor::new(text);
    let value = read(&mut cursor)?;
    cursor.expect_end().map(|()| value)
}

pub(crate) struct Document<'a> {
    reader: quick_xml::Reader<&'a [u8]>,
    depth: usize,
}

impl<'a> Document<'a> {
    /// The document and its root, which must be `<instance>`.
    pub fn open(text: &'a str) -> Result<(Self, Element<'a>)> {
        let mut cursor = Cursor::new(text);
        if cursor.peek() != Some(b'<') {
            return Err(cursor.unexpected("XML").at(cursor.offset()));
        }
        let mut document = Self { reader: quick_xml::Reader::from_str(text), depth: 0 };
        match document.next_element(None)? {
            Some(root) if root.name() == "instance" => Ok((document, root)),
            Some(root) => Err(root.unexpected("an XCSP <instance>")),
            None => Err(fault!("expected an XCSP <instance>").at(0)),
        }
    }

    /// Calls `visit` on each child of `parent`, the element last met, which must read it through.
    pub fn each_child(
        &mut self,
        parent: &Element,
        mut visit: impl FnMut(&mut Self, Element<'a>) -> Result<()>,
    ) -> Result<()> {
        while parent.open
            && let Some(child) = self.next_element(None)?
        {
            let offset = child.offset;
            visit(self, child).map_err(|fault| fault.at(offset))?;
        }
        Ok(())
    }

    /// Reads the content of `element`, the element last met.
    pub fn fill(&mut self, mut element: Element<'a>) -> Result<Element<'a>> {
        while element.open
            && let Some(mut child) = self.next_element(Some(&mut element.text))?
        {
            child.text_before = element.text.len();
            element.children.push(self.fill(child)?);
        }
        Ok(element)
    }

    /// The next child, or `None` at the parent's end. Text on the way is added to `text`.
    fn next_element(&mut self, mut text: Option<&mut Cow<'a, str>>) -> Result<Option<Element<'a>>> {
        loop {
            let offset = self.reader.buffer_position() as usize;
            let event = self.reader.read_event().map_err(|cause| {
                fault!("malformed or cut-off XML: {cause}")
                    .at(self.reader.error_position() as usize)
            })?;
            let open = matches!(event, Event::Start(_));
            let piece = match event {
                Event::Start(tag) | Event::Empty(tag) => {
                    self.depth += usize::from(open);
                    if self.depth > MAX_DEPTH {
                        return Err(Fault::from(LimitError::Depth).at(offset));
                    }
                    let (text, children) = Default::default();
                    return Ok(Some(Element { tag, open, offset, text_before: 0, text, children }));
                }
                Event::End(_) => {
                    self.depth -= 1;
                    return Ok(None);
                }
                Event::Eof => {
                    return Err(fault!("the file is cut off: its XML is not closed").at(offset));
                }
                Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                    return Err(fault!("XML entities are refused: the limit is none").at(offset));
                }
                Event::Text(piece) => piece.into_inner(),
                Event::CData(piece) => piece.into_inner(),
                Event::GeneralRef(name) => {
                    let escaped = format!("&{};", &*name);
                    let unknown =
                        |_| fault!("XML entities such as {escaped} are refused: the limit is none");
                    let piece = quick_xml::escape::unescape(&escaped).map_err(unknown);
                    piece.map_err(|fault| fault.at(offset))?.into_owned().into()
                }
                _ => continue,
            };
            let blank = piece.trim_ascii_start().is_empty();
            match &mut text {
                Some(text) if text.is_empty() && blank => {}
                Some(text) if text.is_empty() => **text = piece,
                Some(text) => text.to_mut().push_str(&piece),
                None if blank => {}
                None => return Err(Cursor::new(&piece).unexpected("an XML element").at(offset)),
            }
        }
    }
}

/// Tells XCSP3 from XCSP 2, whose root has no format and whose variables follow `<domains>`.
pub(crate) fn is_xcsp3(head: &str) -> bool {
    let Ok((mut document, root)) = Document::open(head) else { return true };
    let first = document.next_element(None).ok().flatten();
    root.attribute("format").is_ok_and(|format| format.as_deref() == Some("XCSP3"))
        || !first.is_some_and(|first| matches!(first.name(), "presentation" | "domains"))
}
