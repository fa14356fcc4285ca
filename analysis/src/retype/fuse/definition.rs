//! Splits the struct's definition into a header and a handle.

use super::{Fusion, Lent};
use crate::Span;
use crate::edit::{Draft, Step};
use crate::model::Namespace;
use crate::tree::{Name, Origin};

/// The derives that give the same result on a header and a tail, if the tail is the last field.
const ORDERED_DERIVES: &[&str] = &["PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

impl Fusion<'_> {
    pub(super) fn header(&self) -> String {
        format!("{}Header", self.pointers.facts.model[self.owner].name)
    }

    fn is_taken(&self, name: &str) -> bool {
        let (types, name) = (self.pointers.facts.types, Name::from(name));
        !types.inherent_members(self.ty().head, &name).is_empty()
            || types.trait_members(&name).iter().any(|it| !it.is_std())
    }

    /// The name of the method that lends the tail.
    pub(super) fn accessor(&self) -> String {
        let field = &self.pointers.facts.model[self.owner].fields()[self.index].name;
        let is_free = |name: &String| {
            !self.is_taken(name)
                && !self.is_taken(&format!("{name}_mut"))
                && self.pointers.facts.types.trait_members(name).is_empty()
        };
        Some(field.to_string()).filter(is_free).unwrap_or_else(|| format!("{field}_tail"))
    }

    fn derives(&self) -> Step<String> {
        let item = &self.pointers.facts.model[self.owner];
        let is_last = self.index + 1 == item.fields().len();
        let mut kept: Vec<&str> = self.is_counted().then_some("Clone").into_iter().collect();
        for derive in item.attributes.derives.iter().map(Name::as_str) {
            match derive {
                "Debug" => {}
                _ if kept.contains(&derive) => {}
                _ if derive == "Clone" || is_last && ORDERED_DERIVES.contains(&derive) => kept.push(derive),
                _ => return self.refuse(&format!("its derived `{derive}` would change")),
            }
        }
        Ok(if kept.is_empty() { String::new() } else { format!("#[derive({})]\n", kept.join(", ")) })
    }

    /// What the derive would print for the original struct.
    fn debug_impl(&self, core: &str, handle: &str) -> String {
        let item = &self.pointers.facts.model[self.owner];
        let fields = item.fields().iter().enumerate().map(|(at, field)| match at == self.index {
            true => format!(".field(\"{}\", &{handle}::tail(&self.0))", field.name),
            false => format!(".field(\"{0}\", &self.{0})", field.name),
        });
        format!(
            "\n\nimpl {core}::fmt::Debug for {0} {{\n    fn fmt(&self, f: &mut {core}::fmt::Formatter<'_>) -> {core}::fmt::Result {{\n        \
             f.debug_struct(\"{0}\"){1}.finish()\n    }}\n}}",
            item.name,
            fields.collect::<String>()
        )
    }

    /// The tail's declaration with its comments and its visibility.
    fn declaration(&self) -> Span {
        let (model, item) = (self.pointers.facts.model, &self.pointers.facts.model[self.owner]);
        let previous = self.index.checked_sub(1).map_or(item.name_span, |at| item.fields()[at].span);
        let field = item.fields()[self.index].span;
        let gap = model.sources.text(previous.tail().to(field.head()));
        let after = gap.split_once([',', '{']).map_or(gap, |(_, after)| after);
        let own = after.split_once('\n').map_or(after, |(_, own)| own).trim_start();
        Span { start: field.start - own.len() as u32, ..field }
    }

    pub(super) fn redefine(&self, draft: &mut Draft, lent: &Lent) -> Step {
        let (facts, model, sources) =
            (self.pointers.facts, self.pointers.facts.model, &self.pointers.facts.model.sources);
        let (item, header, accessor) = (&model[self.owner], self.header(), self.accessor());
        let (name, field) = (&item.name, &item.fields()[self.index]);
        let written = self.tail.mentions.iter().filter(|(_, it)| field.ty.at.span.contains(it.name.span));
        let contents = written.filter_map(|(_, it)| it.written?.1).next().map(|span| sources.text(span));
        let conditions = |span: Span| model.conditions(self.owner.unit, span).count();
        let is_gated = item.fields().iter().any(|it| conditions(it.span) != conditions(model[item.scope].span));
        let is_clashing = model.binding(item.scope, &header, Namespace::Type).is_some()
            || self.is_taken("fuse")
            || self.is_taken(&accessor);
        let is_spelled_out = field.ty.at.origin == Origin::Source
            && !sources.text(item.span).contains("Self")
            && !sources.text(item.span).contains("cfg");
        let Some(contents) = contents.filter(|_| is_spelled_out && !is_gated && !is_clashing) else {
            return self.refuse("its definition cannot be split");
        };
        let kind = match self.pointers.family.name {
            "Box" => "Fused",
            "Rc" => "FusedSc",
            _ => "FusedAtomicSc",
        };
        let handle = draft.spell("alloctune", kind, item.scope, field.ty.at);
        let core = if model[self.pointers.krate().root().unit].no_std { "core" } else { "std" };
        let opening = sources.text(item.span.head().to(item.name_span.head())).trim_end().trim_end_matches("struct");
        let visibility = opening.rsplit([']', '\n']).next().unwrap_or_default().trim_start();
        let comments: String = sources.comments(self.declaration()).map(|comment| format!("    {comment}\n")).collect();
        let mut methods = format!(
            "{}    {visibility}fn fuse(header: {header}, tail: impl alloctune::IntoPlace<{contents}>) -> Self {{\n        \
             Self({handle}::new(header, tail))\n    }}\n",
            if lent.shared { "" } else { &comments }
        );
        for (is_lent, suffix, mutability) in [(lent.shared, "", ""), (lent.unique, "_mut", "mut ")] {
            methods.extend(is_lent.then(|| {
                format!(
                    "\n{comments}    {visibility}fn {accessor}{suffix}(&{mutability}self) -> &{mutability}{contents} {{\n        \
                 {handle}::tail{suffix}(&{mutability}self.0)\n    }}\n"
                )
            }));
        }
        let mut text = format!(
            "\n\n{}{visibility}struct {name}({handle}<{header}, {contents}>);\n\nimpl {name} {{\n{methods}}}\n\n\
             impl {core}::ops::Deref for {name} {{\n    type Target = {header};\n\n    fn deref(&self) -> &{header} {{\n        &self.0\n    }}\n}}",
            self.derives()?
        );
        if !self.is_counted() {
            text += &format!(
                "\n\nimpl {core}::ops::DerefMut for {name} {{\n    fn deref_mut(&mut self) -> &mut {header} {{\n        &mut self.0\n    }}\n}}"
            );
        }
        text.extend(facts.derives(self.ty(), "Debug").then(|| self.debug_impl(core, &handle)));
        let indent = sources.indent(item.name_span);
        let text = text.replace('\n', &format!("\n{indent}")).replace(&format!("\n{indent}\n"), "\n\n");
        draft.replace(item.name_span, header);
        let removed = sources.with_line(sources.with_comma(self.declaration()));
        if self.index + 1 == item.fields().len() {
            // One edit, so that the field's comments are seen to move.
            let end = sources.text(removed.tail().to(item.span.tail())).replace("\r\n", "\n");
            let end = if sources.starts_line(self.declaration()) { &end } else { end.trim_start() };
            draft.replace(removed.to(item.span.tail()), format!("{end}{text}"));
        } else {
            draft.replace(removed, "");
            draft.replace(item.span.tail(), text);
        }
        Ok(())
    }
}
