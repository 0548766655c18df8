//! The types of the declared variables, for showing their values.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::kernel::frontend::layout::Types;
use crate::kernel::frontend::types::{RecordId, Type, TypeKind};
use crate::kernel::program::{Form, Member, SourceType, TypeId};

#[derive(Default)]
pub(crate) struct SourceTypes {
    all: IndexVec<TypeId, SourceType>,
    records: FxHashMap<RecordId, TypeId>,
    /// The records whose members are still to be added. They may lead to one another.
    pending: Vec<(RecordId, TypeId)>,
}

impl SourceTypes {
    pub(in crate::kernel::frontend) fn add(&mut self, ty: &Type, types: &Types) -> TypeId {
        let form = match &ty.kind {
            TypeKind::Record(record) if let Some(&known) = self.records.get(record) => return known,
            TypeKind::Record(record) => {
                self.records.insert(*record, self.all.next_idx());
                self.pending.push((*record, self.all.next_idx()));
                Form::Other
            }
            TypeKind::Pointer(pointee) => Form::Pointer(self.add(pointee, types)),
            TypeKind::Array(element, _) => Form::Array(self.add(element, types)),
            _ => ty.scalar().map_or(Form::Other, Form::Number),
        };
        self.all.push(SourceType { size: types.size(ty), form })
    }

    pub(in crate::kernel::frontend) fn finish(mut self, types: &Types) -> IndexVec<TypeId, SourceType> {
        while let Some((record, id)) = self.pending.pop() {
            let Some(layout) = &types.records[record].layout else { continue };
            let members = layout.fields.iter().map(|field| Member {
                name: field.name.clone(),
                ty: self.add(&field.ty, types),
                offset: field.offset,
                bits: field.bits.map(|bits| (bits.shift, bits.width)),
            });
            self.all[id].form = Form::Record(members.collect());
        }
        self.all
    }
}
